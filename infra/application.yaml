# Application stack, merged into what `chalice package` makes of app.py. The queues, the other
# functions and the roles come from the table of commands: see chalicelib/aws/templates.py.
Parameters:
  FilesBucket: {Type: String}
  SettingsSecretArn: {Type: String}
  AlertTopicArn: {Type: String}
  ReserveConcurrency: {Type: String, AllowedValues: ["true", "false"]}
  ApiConcurrency: {Type: Number, Default: 20, MinValue: 1}
  ApiRequestsPerSecond: {Type: Number, Default: 300, MinValue: 1}
  DomainName: {Type: String, Default: "", AllowedPattern: "[a-z0-9.-]*"}
  CertificateArn: {Type: String, Default: ""}
  HostedZoneId: {Type: String, Default: ""}

Conditions:
  Reserves: !Equals [!Ref ReserveConcurrency, "true"]
  HasDomain: !Not [!Equals [!Ref DomainName, ""]]
  HasZone: !And [{Condition: HasDomain}, !Not [!Equals [!Ref HostedZoneId, ""]]]

Globals:
  Function:
    Environment:
      Variables:
        SETTINGS_SECRET_ARN: !Ref SettingsSecretArn
        ALERT_TOPIC_ARN: !Ref AlertTopicArn
        STORAGE_BUCKET: !Ref FilesBucket
        QUEUE_URL_PREFIX: !Sub "https://sqs.${AWS::Region}.${AWS::URLSuffix}/${AWS::AccountId}/postbox-${Stage}-"
        PUBLIC_URL: &url !If
          - HasDomain
          - !Sub "https://${DomainName}"
          - !Sub "https://${RestAPI}.execute-api.${AWS::Region}.${AWS::URLSuffix}/live"

Resources:
  APIHandler:
    Properties:
      FunctionName: !Sub "postbox-${Stage}-api"
      ReservedConcurrentExecutions: !If [Reserves, !Ref ApiConcurrency, !Ref "AWS::NoValue"]
  RestAPI:
    Properties:
      Name: !Sub "postbox-${Stage}"
      DefinitionBody: # An update renames the API to this title, and an alarm goes by the name.
        info: {title: !Sub "postbox-${Stage}"}
      OpenApiVersion: "2.0" # Without it, SAM adds a second, unthrottled stage.
      MethodSettings:
        - HttpMethod: "*"
          ResourcePath: /*
          ThrottlingRateLimit: !Ref ApiRequestsPerSecond
          ThrottlingBurstLimit: !Ref ApiRequestsPerSecond
      # The gateway's own refusals, in a form that an extension may read.
      GatewayResponses:
        DEFAULT_4XX:
          ResponseParameters: &cors
            Headers: {Access-Control-Allow-Origin: "'*'"}
        DEFAULT_5XX:
          ResponseParameters: *cors
        MISSING_AUTHENTICATION_TOKEN:
          StatusCode: "404"
          ResponseParameters: *cors
          ResponseTemplates:
            application/json: '{"message": "There is no such route.", "code": "not_found"}'
            text/html: '<!doctype html><title>Not Found</title><h1>Not Found</h1><p>There is no such page.'

  Domain:
    Type: AWS::ApiGateway::DomainName
    Condition: HasDomain
    Properties:
      DomainName: !Ref DomainName
      RegionalCertificateArn: !Ref CertificateArn
      EndpointConfiguration: {Types: [REGIONAL]}
      SecurityPolicy: TLS_1_2
  DomainMapping:
    Type: AWS::ApiGateway::BasePathMapping
    Condition: HasDomain
    Properties: {DomainName: !Ref Domain, RestApiId: !Ref RestAPI, Stage: !Ref RestAPI.Stage}
  DomainRecord:
    Type: AWS::Route53::RecordSet
    Condition: HasZone
    Properties:
      HostedZoneId: !Ref HostedZoneId
      Name: !Ref DomainName
      Type: A
      AliasTarget:
        DNSName: !GetAtt Domain.RegionalDomainName
        HostedZoneId: !GetAtt Domain.RegionalHostedZoneId

Outputs:
  Url: {Value: *url}
  DomainTarget: {Condition: HasDomain, Value: !GetAtt Domain.RegionalDomainName}
